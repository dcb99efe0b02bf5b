from noisegram.cli import main

main()
