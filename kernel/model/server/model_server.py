"""The embedded model on OpenVINO: `prepare GGUF FOLDER` once, then `serve FOLDER SOCKET`."""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    prepare = commands.add_parser("prepare")
    prepare.add_argument("weights", type=Path)
    prepare.add_argument("folder", type=Path)
    serve = commands.add_parser("serve")
    serve.add_argument("folder", type=Path)
    serve.add_argument("socket")
    serve.add_argument("--context", type=int, required=True)
    serve.add_argument("--threads", type=int, default=0)
    serve.add_argument("--idle-seconds", type=float, help="end after this long with no request")
    serve.add_argument("--warm-with", type=Path, help="a request to answer before listening")
    options = parser.parse_args()

    if options.command == "prepare":
        from bancada_model import convert, weights

        try:
            convert.prepare(options.weights, options.folder)
        except weights.Unsupported as reason:
            (options.folder / "obstacle").write_text(str(reason))
    else:
        from bancada_model import engine, request, server

        model = engine.Engine(options.folder, options.context, max(options.threads, 0))
        if options.warm_with:
            body = json.loads(options.warm_with.read_text())
            body["messages"].append({"role": "user", "content": ""})
            model.add(request.parse(body, model.chat, model.context))
            model.finish()
        server.serve(model, options.socket, options.idle_seconds)


if __name__ == "__main__":
    main()
