from newsd.cli.main import main

main()
