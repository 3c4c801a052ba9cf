"""Keeps a table of another database in step with a view, through `freshet serve`.

    python3 subscriber.py "host=localhost port=4566 dbname=dev user=root" "host=localhost dbname=reports"

Both sides have average_sensor_readings (sensor_id, average_reading). Each start copies the view anew.
"""

import sys

import psycopg2

TABLE = "average_sensor_readings"


def follow(freshet_address: str, target_address: str) -> None:
    freshet = psycopg2.connect(freshet_address)
    freshet.autocommit = True
    changes = freshet.cursor()
    changes.execute(f"CREATE SUBSCRIPTION IF NOT EXISTS {TABLE}_sub FROM {TABLE} WITH (retention = '1 day')")
    changes.execute(f"DECLARE feed SUBSCRIPTION CURSOR FOR {TABLE}_sub FULL")

    target = psycopg2.connect(target_address)
    writes = target.cursor()
    writes.execute(f"DELETE FROM {TABLE}")
    while True:
        changes.execute("FETCH 1000 FROM feed WITH (timeout = '5s')")
        for sensor_id, average_reading, op, _timestamp in changes.fetchall():
            if op in ("Insert", "UpdateInsert"):
                writes.execute(f"INSERT INTO {TABLE} VALUES (%s, %s)", (sensor_id, average_reading))
            else:
                writes.execute(f"DELETE FROM {TABLE} WHERE sensor_id = %s", (sensor_id,))
        target.commit()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    follow(sys.argv[1], sys.argv[2])
