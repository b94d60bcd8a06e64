from irongall.cli import main

main()
