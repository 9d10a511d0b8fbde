from fastswarm.cli.main import main

main()
