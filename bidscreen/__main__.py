from bidscreen.cli import main

main(prog_name="bidscreen")
