"""Answers prompts with the llama program. The first prompt's answer is printed as it comes.

It needs `pip install gguf huggingface_hub jinja2 numpy safetensors tokenizers`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

try:
    from convert import TYPES, converted
    from vocabulary import Vocabulary
except ImportError as missing:
    sys.exit(
        f"{missing}; run: pip install gguf huggingface_hub jinja2 numpy safetensors tokenizers"
    )


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("prompts", nargs="+")
    parser.add_argument(
        "--model",
        default="HuggingFaceTB/SmolLM2-135M-Instruct",
        help="a name, a folder or a GGUF file",
    )
    parser.add_argument("--type", choices=TYPES, help="to convert a model to; bf16")
    parser.add_argument(
        "--raw", action="store_true", help="continue the text, with no chat template"
    )
    for option, default in {"tokens": "128", "temperature": "0", "top": "40", "seed": "0"}.items():
        parser.add_argument(f"--{option}", default=default)
    return parser.parse_args()


def main() -> None:
    asked = read_arguments()
    if not all(asked.prompts):
        sys.exit("a prompt is empty")
    if any(each.encode(errors="replace").decode() != each for each in asked.prompts):
        sys.exit("a prompt is not UTF-8")
    program, path = asked.program.resolve(), Path(os.path.expanduser(asked.model))
    try:
        if path.suffix.lower() != ".gguf" and not path.is_file():
            path = converted(os.path.expanduser(asked.model), asked.type or "bf16", program.parent)
        elif asked.type:
            raise ValueError(f"a GGUF file runs as it is, and is not converted to {asked.type}")
        if subprocess.run([program, "--", path], check=False).returncode:
            sys.exit(1)
        if sys.stderr.isatty():
            print("reading the vocabulary", file=sys.stderr)
        vocabulary = Vocabulary(path)
        prompts = [",".join(map(str, vocabulary.encode(each, asked.raw))) for each in asked.prompts]
        options = ["-n", asked.tokens, "-t", asked.temperature, "-k", asked.top, "-s", asked.seed]
        if (end := vocabulary.ends_turn()) is not None:
            options += ["-e", str(end)]
        process = subprocess.Popen(
            [program, *options, "--", path, *prompts],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except KeyError as error:
        sys.exit(f"{asked.model}: it has no {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"{asked.model}: {error}")
    answers = [each.encode() if asked.raw else b"" for each in asked.prompts]
    for line in process.stdout or ():
        place, token = map(int, line.split())
        answers[place] += vocabulary.spelling(token)
        sys.stdout.buffer.write(answers[0])
        sys.stdout.buffer.flush()
        answers[0] = b""
    report = process.communicate()[1]
    if not process.returncode:
        sys.stdout.buffer.write(b"\n\n".join(answers) + b"\n")
        sys.stdout.buffer.flush()
    sys.stderr.buffer.write(report)
    sys.exit(process.returncode)


if __name__ == "__main__":
    main()
