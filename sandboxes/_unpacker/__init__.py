"""Turns an upload into a plain list of files and a command. It runs inside a sandbox.

Archives, image manifests and Dockerfiles are decoded here and nowhere else. The worker imports
only `wire`. The sandbox has the standard library, zstandard, and our `errors` and `_desktops`.
`worldboard submit` also calls `submission.examine`, on the sender's own machine.
"""
