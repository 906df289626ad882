from guardsh.entry import main

main()
