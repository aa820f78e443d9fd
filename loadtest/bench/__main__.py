from moguls.loadtest.bench.command import command

if __name__ == "__main__":
    command(prog_name="python -m moguls.loadtest.bench")
