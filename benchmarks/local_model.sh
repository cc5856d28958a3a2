#!/usr/bin/env bash
# Serve a small open model on this machine, with no key, until interrupted.
#
#   benchmarks/local_model.sh FOLDER [135M|360M|1.7B]
#
# It needs `ollama`, `curl` and, for the first download, `hf` (pip install huggingface_hub).
# Everything that it writes goes into FOLDER: about 12 GB for 1.7B. PORT defaults to 11435, beside
# the port of an Ollama that may be running already. THREADS limits the cores that the model takes.
set -euo pipefail

fail() { echo "local_model.sh: $*" >&2; exit 2; }
need() { command -v "$1" >/dev/null || fail "\`$1\` is not on the PATH"; }
listening() { curl --silent --fail --max-time 2 --noproxy '*' "http://$OLLAMA_HOST" >/dev/null; }

[[ $# -ge 1 && $1 != -* ]] || fail "usage: local_model.sh FOLDER [135M|360M|1.7B]"
size=${2:-1.7B}
[[ $size =~ ^(135M|360M|1\.7B)$ ]] || fail "the size is 135M, 360M or 1.7B, not $size"
[[ ${THREADS:-1} =~ ^[1-9][0-9]*$ ]] || fail "THREADS is a whole number, 1 or more"
weights=SmolLM2-$size-Instruct
name=smollm2-${size/M/m}
name=${name/B/b}

need ollama
need curl
mkdir -p "$1"
cd "$1"
export OLLAMA_HOST=127.0.0.1:${PORT:-11435} OLLAMA_MODELS=$PWD/store OLLAMA_NO_CLOUD=1
listening && fail "$OLLAMA_HOST is in use; set PORT"

HOME=$PWD ollama serve >server.log 2>&1 &
server=$!
trap 'kill $server 2>/dev/null' EXIT
until listening; do
    kill -0 $server 2>/dev/null || fail "the server stopped; see $PWD/server.log"
    sleep 1
done

if ! ollama show "$name" >/dev/null 2>&1; then
    need hf
    hf download "HuggingFaceTB/$weights" --local-dir "$weights" \
        --include '*.json' --include merges.txt --include model.safetensors
    cat >Modelfile <<MODELFILE
FROM ./$weights
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_ctx 8192
PARAMETER repeat_penalty 1
MODELFILE
    ollama create "$name" --quantize q8_0
fi

if [[ -n ${THREADS:-} ]]; then
    printf 'FROM %s\nPARAMETER num_thread %s\n' "$name" "$THREADS" >Modelfile.threads
    name=$name-t$THREADS
    ollama create "$name" --file Modelfile.threads
fi

echo "Ready: --model openai/$name --base-url http://$OLLAMA_HOST/v1"
wait $server
