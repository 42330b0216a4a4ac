#!/bin/sh
# Plays Tiger with curl alone: listens until one side has been heard twice more than the
# other, opens the other door, and then asks how far from optimal that was.
set -eu
URL=${BELIEFGYM_URL:-http://127.0.0.1:8080}
RUN=curl-$(date +%s)

call() {
  path=$1
  shift
  curl --silent --show-error --fail-with-body -H "Authorization: Bearer ${BELIEFGYM_TOKEN:-}" "$URL$path" "$@"
}
field() { grep -o "\"$1\":[^,}]*" | head -n 1 | cut -d: -f2 | tr -d '"'; }

created=$(call /v1/instances -d '{"env": "tiger", "horizon": 12, "run": "'"$RUN"'"}')
instance=/v1/instances/$(echo "$created" | field id)
call "$instance/reset" -d '{"seed": 1}'

lead=0 truncated=false # lead: times heard on the left, less times heard on the right
while [ "$truncated" = false ]; do
  case $lead in
    2) action=open-right ;;
    -2) action=open-left ;;
    *) action=listen ;;
  esac
  reply=$(call "$instance/step" -d '{"action": "'$action'"}')
  echo "$action $reply"
  case $action:$(echo "$reply" | field observation) in
    listen:0) lead=$((lead + 1)) ;;
    listen:1) lead=$((lead - 1)) ;;
    *) lead=0 ;;
  esac
  truncated=$(echo "$reply" | field truncated)
done

call "$instance/render"
call "$instance/baseline"
call "$instance" -X DELETE
call "/v1/runs/$RUN?format=csv"
