import sys

from benchmarks.runner.command import main

sys.exit(main())
