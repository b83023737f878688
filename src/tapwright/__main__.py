from tapwright.cli import main

main()
