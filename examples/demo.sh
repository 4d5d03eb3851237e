# Runs kelix, from PATH, on a throwaway copy of the shop example.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/shop" "$scratch/shop"
cd "$scratch/shop"

# Your own hooks, signing and state folder stay out of it.
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
export XDG_STATE_HOME="$scratch/state" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q -b main
git add -A
git -c user.name=Owner -c user.email=owner@example.com commit -qm 'Start the shop'

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}
echo 'The agent here is a script. On its first go at T2 it writes a wrong total,'
echo 'ticks the box and says that all tests pass.'
show kelix status
show kelix loop
show kelix gate P1
show kelix gate P2
show git --no-pager log --oneline
