from hive_desktop.launcher.main import main

if __name__ == "__main__":
    main()
