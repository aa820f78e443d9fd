"""The trio client. Import its public names from `moguls.protocol`; these modules are private."""
