"""usage: loads_in_flight.py FATBIN...

Holds each hot kernel's sm_90 code to a least number of global loads that a thread has in flight at once. The emulator
cannot see this: a condition round a load, or a store that may alias it, makes nvcc wait for one load before the next.
"""
import re
import subprocess
import sys

LEAST_IN_FLIGHT = {
    "spatter_pattern": 8, "spatter_index": 4, "spatter_ceiling": 4,
    "pagerank_thread": 8, "pagerank_block": 8, "pagerank_pieces": 8, "pagerank_classes": 8, "pagerank_update": 4,
    "spmv_balanced_7": 14, "spmm_single": 8, "spmm_packed": 8, "mttkrp_register": 12, "mttkrp_hierarchical": 12,
    "sort_count_digits": 6, "sort_move_items": 6, "scan_tiles": 8, "dense_transpose": 16,
    "fold_rows": 4, "fold_columns": 4, "spmv_sell": 8, "sddmm_packed": 4,
    "nbody_attract_own": 3,
}

INSTRUCTION = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?U?P\w+\s+)?(\S+)([^;]*);")
ENDS_STRAIGHT_CODE = ("BRA", "BSYNC", "CALL", "EXIT", "RET")


def registers(operands):
    return {int(number) for number in re.findall(r"\bR(\d+)", operands)}


def most_in_flight(code):
    """A load is in flight until an instruction names its register, or that of a later load."""
    most, loads = 0, []
    for opcode, operands in INSTRUCTION.findall(code):
        named = registers(operands)
        waited_for = [place for place, targets in enumerate(loads) if targets & named]
        if waited_for:
            del loads[:waited_for[-1] + 1]
        if opcode.startswith(ENDS_STRAIGHT_CODE):
            loads.clear()
        if opcode.startswith("LDG"):
            first = min(registers(operands.split(",")[0]))
            words = 4 if ".128" in opcode else 2 if ".64" in opcode else 1
            loads.append(set(range(first, first + words)))
            most = max(most, len(loads))
    return most


def main(files):
    found = {}
    for file in files:
        listing = subprocess.run(["cuobjdump", "-sass", "-arch", "sm_90", file], check=True, stdout=subprocess.PIPE,
                                 text=True).stdout
        for function in listing.split("Function : ")[1:]:
            name, most = re.sub(r"_(f32|f64|mixed)$", "", function.split()[0]), most_in_flight(function)
            found[name] = min(most, found.get(name, most))
    faults = [f"{name} has {found.get(name, 0)} loads in flight, and should have {least}"
              for name, least in LEAST_IN_FLIGHT.items() if found.get(name, 0) < least]
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
