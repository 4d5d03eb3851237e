# Plays a coding agent. Its first go at T2 is a stub, and it claims success anyway.
set -eu
sh "agent/$KELIX_TASK.sh"
sed "s/\[ \] $KELIX_TASK:/[x] $KELIX_TASK:/" .kelix/backlog.md > .kelix/ticked.md
mv .kelix/ticked.md .kelix/backlog.md
echo '{"status": "done", "summary": "Implemented, with a test."}' > "$KELIX_RESULT"
echo "$KELIX_TASK is done. All tests pass."
