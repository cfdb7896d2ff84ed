"""Programs that are flat in WGSL but would nest past a target's limits if printed naively."""

from scenes.programs import MAIN
from scenes.scene import program


def long_chain(arms):
    """One `else if` for each number, in a loop that some arms leave or go on with."""
    jumps = {3: "continue;", arms - 2: "break;"}
    chain = " else ".join(f"if x == {i} {{ y = {i * 3}; {jumps.get(i, '')} }}" for i in range(arms))
    wgsl = f"""{MAIN} {{
        for (var i = 0; i < input[0]; i++) {{
            let x = input[i + 1];
            var y = 0;
            {chain} else {{ y = -1; }}
            put(y);
        }}
    }}"""
    inputs = [0, 3, arms - 1, arms, arms // 2, arms - 2, 1]
    expected = [0, 3 * (arms - 1), -1, 3 * (arms // 2)]
    return program(f"a chain of {arms}", wgsl, expected, [len(inputs), *inputs])


def long_expressions(terms):
    total = " + ".join(f"(x ^ {i})" for i in range(terms))
    test = " && ".join(f"x != {i + 8}" for i in range(terms))
    wgsl = f"{MAIN} {{ let x = input[0]; put({total}); put(i32({test})); }}"
    return program(f"{terms} terms", wgsl, [sum(5 ^ i for i in range(terms)), 1], [5])
