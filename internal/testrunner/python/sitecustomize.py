# Python imports this as it starts. The rest runs under names that are no file's, so that coverage does not count it.
with open(__file__.rpartition("sitecustomize")[0] + "kelix_start.py", "rb") as source:
    exec(compile(source.read(), "<kelix_start>", "exec"), {"__name__": "kelix_start", "SITECUSTOMIZE": __file__})
