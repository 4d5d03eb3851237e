echo 'The agent here is a script. On its first go at T2 it writes a stub and a test that'
echo 'only calls it, and ticks the box. The checks pass, but kelix asks for proof.'
show kelix status
show kelix loop
show kelix gate P1
show kelix gate P2
show git --no-pager log --oneline
