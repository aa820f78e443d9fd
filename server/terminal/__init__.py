"""The terminal client behind `moguls play`. It holds no rules: every choice comes from `legal`."""
