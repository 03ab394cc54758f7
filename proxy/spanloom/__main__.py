from spanloom.cli import main

raise SystemExit(main())
