#!/usr/bin/env python3
"""Makes the data of an example, a round at a time. It needs only Python's standard library."""

import argparse
import itertools
import json
import os
import random
import sys
import time
from datetime import date, datetime, timedelta, timezone

dice = random.Random(7)


def rounds():
    """Counts from 0, with a pause after each number, for as long as the command line says."""
    for number in itertools.islice(itertools.count(), options.rounds):
        yield number
        sys.stdout.flush()
        time.sleep(options.pause)


def append(stream, **event):
    """Adds an event to data/STREAM.jsonl."""
    os.makedirs("data", exist_ok=True)
    with open(f"data/{stream}.jsonl", "a", encoding="utf-8") as file:
        print(json.dumps(event), file=file)


def logistics():
    """Appends parcels, vans and scans to files under data/."""
    for number in rounds():
        if number < 6:
            append("vans", van=number, depot=["North", "South", "Harbour"][number % 3])
        for parcel in range(20 * number, 20 * number + 20):
            append("parcels", parcel=parcel, van=dice.randrange(6), kilos=dice.randrange(1, 300) / 10)
        for _ in range(15):
            append("scans", parcel=dice.randrange(20 * number + 20), result=dice.choice(["delivered"] * 3 + ["missed"]))
        append("charges", van=dice.randrange(6), kwh=dice.randrange(5, 60))


def payments():
    """Appends card payments to data/payments.jsonl. Each round is one minute of their time."""
    for number in rounds():
        for index in range(30):
            paid_at = datetime(2026, 1, 1, tzinfo=timezone.utc) + timedelta(minutes=number, seconds=2 * index)
            append(
                "payments",
                card=dice.randrange(25),
                shop=dice.choice(["bakery", "cinema", "garage"]),
                amount=f"{dice.randrange(100, 20000) / 100:.2f}",
                declined=dice.random() < 0.2,
                paid_at=paid_at.isoformat(),
            )


def sensors():
    """Prints SQL that fills an Iceberg table with temperatures, and withdraws some of them."""
    print("CREATE TABLE IF NOT EXISTS readings (room VARCHAR, tick INT, celsius DECIMAL(4, 1));")
    for number in rounds():
        rows = (f"('{room}', {number}, {dice.randrange(150, 290) / 10})" for room in ["attic", "cellar", "kitchen"])
        print(f"INSERT INTO readings VALUES {', '.join(rows)};")
        if number % 3 == 2:
            print(f"DELETE FROM readings WHERE room = 'attic' AND tick = {dice.randrange(number)};")


def lakehouse():
    """Prints SQL for PostgreSQL: a library's branches, and loans that are made, renewed and returned."""
    print("CREATE TABLE branches (id INT PRIMARY KEY, town TEXT);")
    print("CREATE TABLE loans (id INT PRIMARY KEY, branch INT, days INT);")
    print("INSERT INTO branches VALUES (0, 'Arica'), (1, 'Bergen'), (2, 'Cork');")
    for number in rounds():
        rows = (f"({loan}, {dice.randrange(3)}, 14)" for loan in range(10 * number, 10 * number + 10))
        print(f"BEGIN; INSERT INTO loans VALUES {', '.join(rows)};")
        print(f"UPDATE loans SET days = days + 7 WHERE id % 9 = {dice.randrange(9)};")
        print(f"DELETE FROM loans WHERE id % 13 = {dice.randrange(13)}; COMMIT;")


def warehouse():
    """Prints SQL for MySQL: ferry tickets that are sold, and now and then refunded."""
    print("CREATE TABLE tickets (id INT PRIMARY KEY, route VARCHAR(20), fare DECIMAL(6, 2), refunded INT, sold DATE);")
    for number in rounds():
        day = date(2026, 1, 1) + timedelta(days=number // 4)
        rows = (
            f"({ticket}, '{dice.choice(['island', 'lake', 'strait'])}', {dice.randrange(500, 4000) / 100}, 0, '{day}')"
            for ticket in range(10 * number, 10 * number + 10)
        )
        print(f"INSERT INTO tickets VALUES {', '.join(rows)};")
        print(f"UPDATE tickets SET refunded = 1 WHERE id = {dice.randrange(10 * number + 10)};")


examples = {example.__name__: example for example in [logistics, payments, sensors, lakehouse, warehouse]}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("example", choices=examples)
parser.add_argument("--rounds", type=int, help="stop after this many; the default is never")
parser.add_argument("--pause", type=float, default=0.5, help="seconds between rounds")
options = parser.parse_args()
try:
    examples[options.example]()
except (KeyboardInterrupt, BrokenPipeError):
    pass
