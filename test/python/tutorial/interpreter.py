"""Runs a page's Python blocks in one `__main__`, as a reader's interactive session would."""

import json
import os
import sys
import traceback
import types


def run(request, namespace):
    os.chdir(request["folder"])
    os.environ.update(request["variables"])
    try:
        exec(compile(request["code"], request["name"], "exec"), namespace)
    except Exception as error:
        describe = (
            traceback.format_exception_only if request["fails"] else traceback.format_exception
        )
        sys.stderr.writelines(describe(error))
        return 1
    return 0


def serve(reply_pipe):
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.path[0] = ""
    with open(reply_pipe, "w") as replies:
        for line in sys.stdin:
            print(run(json.loads(line), vars(main)), file=replies, flush=True)


if __name__ == "__main__":
    serve(int(sys.argv.pop()))
