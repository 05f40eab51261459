#!/bin/sh
# A Gomocup engine for tests. It appends its process id and the commands it gets to $MOCK_LOG, and
# runs $MOCK_START on START, $MOCK_THINK on a position and $MOCK_STOP on YXSTOP.
echo "process $$" >>"$MOCK_LOG"
return=$(printf '\r')
while read -r line; do
    line=${line%"$return"}
    echo "$line" >>"$MOCK_LOG"
    case $line in
    START*) eval "${MOCK_START:-echo OK}" ;;
    DONE) eval "$MOCK_THINK" ;;
    YXSTOP) eval "$MOCK_STOP" ;;
    YX*) echo "UNKNOWN $line" ;;
    END) exit ;;
    esac
done
