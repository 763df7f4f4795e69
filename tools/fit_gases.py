"""Fits the gas absorption of 6S at each 5 nm, and prints the table of gas-spectrum.c.

    python3 tools/fit_gases.py SIXS > processing/methods/atmosphere/gas-spectrum.c

SIXS is the program of 6SV1.1 (Vermote and others 1997), such as conda-forge's `sixs`.
"""

import re
import subprocess
import sys

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

ZENITHS = [0, 45, 65]
WATER_VAPOURS = [0.2, 0.7, 2, 4.5]
OZONE = 0.3

HEAD = """\
/* Written by tools/fit_gases.py: fits to the gases of 6SV1.1 (Vermote and others 1997). */
#include "methods/atmosphere/gases.h"

const NadirAbsorption nadir_gas_spectrum[NADIR_GAS_SPECTRUM_ROWS] = {"""


def transmittance(program: str, zenith: float, water_vapour: float, ozone: float) -> Floats:
    """Of the gases, from the sun to sea level and straight up, at 350, 355, ... 2550 nm."""
    cards = f"0\n{zenith} 0 0 0 6 21\n8\n{water_vapour} {ozone}\n0\n-1\n0\n-1000\n"
    cards += "-2\n0.3475 2.5525\n0\n0\n0\n0.2\n-1\n"
    text = subprocess.run([program], input=cards, capture_output=True, text=True, check=True).stdout
    fine = np.array(re.findall(r"^\*\d\.\d{4} (\d\.\d{4})", text, re.MULTILINE), float)
    return np.convolve(fine, [0.25, 0.5, 0.25], "valid")[::2].clip(1e-6, 1)


def fit_power(amounts: Floats, transmittances: Floats) -> tuple[float, float]:
    """k and n of exp(-k amount^n), weighted so that errors of the transmittance count alike."""
    depths = -np.log(transmittances)
    if depths.min() <= 0 or depths.max() < 1e-3:
        return max(depths.sum() / amounts.sum(), 0), 1
    weights = depths * transmittances
    exponent, logarithm = np.polyfit(np.log(amounts), np.log(depths), 1, w=weights)
    if not 0.2 < exponent < 1.1:  # opaque at every amount
        return float(np.mean(depths / np.sqrt(amounts))), 0.5
    return np.exp(logarithm), exponent


def main(program: str) -> None:
    masses = 1 / np.cos(np.radians(ZENITHS)) + 1
    dry = np.array([transmittance(program, zenith, 0, 0) for zenith in ZENITHS])
    ozone = np.log(dry[-1] / transmittance(program, ZENITHS[-1], 0, OZONE)) / (masses[-1] * OZONE)
    wet = np.array([[transmittance(program, z, w, 0) for z in ZENITHS] for w in WATER_VAPOURS])
    water = (wet / dry).clip(1e-6, 1).reshape(-1, dry.shape[1])
    amounts = np.outer(WATER_VAPOURS, masses).ravel()
    print(HEAD)
    for row, absorption in enumerate(ozone):
        terms = [absorption, *fit_power(amounts, water[:, row]), *fit_power(masses, dry[:, row])]
        numbers = ", ".join(f"{round(abs(term), 5):.4g}" for term in terms)
        print(f"    {{{numbers}}}, /* {350 + 5 * row} nm */")
    print("};")


if __name__ == "__main__":
    main(sys.argv[1])
