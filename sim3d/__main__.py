from sim3d.cli import main

main()
