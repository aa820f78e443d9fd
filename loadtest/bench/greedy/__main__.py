from moguls.loadtest.bench.greedy.command import command

if __name__ == "__main__":
    command(prog_name="python -m moguls.loadtest.bench.greedy")
