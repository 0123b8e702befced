# Stands for conda. Each environment is a virtual one, and none can be made or removed.
conda() {
    case "$1" in
        activate)
            if [ "${2:-base}" != base ] && [ ! -d "/opt/spider2v-$2/env" ]; then
                echo "EnvironmentNameNotFound: Could not find conda environment: $2" >&2
                return 1
            fi
            conda deactivate
            [ "${2:-base}" = base ] && return
            export CONDA_DEFAULT_ENV="$2" CONDA_PREFIX="/opt/spider2v-$2/env"
            PATH="$CONDA_PREFIX/bin:$PATH"
            [ -z "${PS1:-}" ] || PS1="($2) $PS1"
            ;;
        deactivate)
            [ -n "${CONDA_PREFIX:-}" ] || return 0
            PATH="${PATH//"$CONDA_PREFIX/bin:"/}"
            [ -z "${PS1:-}" ] || PS1="${PS1#"($CONDA_DEFAULT_ENV) "}"
            unset CONDA_DEFAULT_ENV CONDA_PREFIX
            ;;
        env | info)
            for folder in /opt/spider2v-*/env; do basename "${folder%/env}" | sed "s|spider2v-\(.*\)|\1  $folder|"; done
            ;;
        list) pip list ;;
        *)
            echo "conda $1: this machine is offline, so its environments stay as they are" >&2
            return 1
            ;;
    esac
}
