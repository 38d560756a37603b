#!/bin/sh
# Print the first command that runs one of these versions of Python, or fail and say what was found.
#
#     sh tools/find_python.sh "3.14 3.13" python3 python3.14 python3.13

versions=$1
shift
found=
for command in "$@"; do
    version=$($command -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null) || continue
    case " $versions " in
    *" $version "*)
        echo "$command"
        exit 0
        ;;
    esac
    found="$found $command is Python $version."
done
echo "This needs one of these versions of Python: $versions.${found:- None of these ran: $*.}" >&2
exit 1
