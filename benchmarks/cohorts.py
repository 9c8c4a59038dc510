"""Made-up clinical studies in any number, for benchmarks of curating."""

from curator.demo.people import BASICS, RESPONSE, SURVIVAL, people
from curator.model.study import About, Field, Part


def trial(number: int, size: int = 120, borrowed: int = 0) -> Part:
    """A study that passes. Its first `borrowed` patients are the previous study's too."""
    patients = people(_group(number), size)
    patients[:borrowed] = people(_group(number - 1), size)[size - borrowed :] if borrowed else []
    fields = [
        Field.of("title", (person.code for person in patients), "title"),
        Field.of("platform_id", ["GPL570"] * size, "platform"),
        Field.of("tissue", ["tumor biopsy"] * size),
        Field.of("chemotherapy", ["cisplatin"] * size),
    ]
    for key, write in (BASICS | RESPONSE | SURVIVAL).items():
        fields.append(Field.of(key, (str(write(person)) for person in patients)))
    about = About(f"Made up: bladder cancer {number}", f"Tumors of {size} bladder cancer patients.")
    samples = [f"GSM{number * 100_000 + i}" for i in range(size)]
    return Part(f"GSE{number}", "GPL570", "samples", "made up", about, samples, fields)


def _group(number: int) -> str:
    return "X" + "".join(chr(ord("A") + int(digit)) for digit in str(number))
