from unanim.cli.main import main

main()
