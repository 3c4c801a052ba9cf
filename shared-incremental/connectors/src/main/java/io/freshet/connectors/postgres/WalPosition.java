package io.freshet.connectors.postgres;

import io.freshet.engine.Json;
import java.util.Map;
import org.postgresql.replication.LogSequenceNumber;

/**
 * Where reading resumes.
 *
 * @param premises by table, its {@link Premises} as they were last seen
 */
record WalPosition(String lsn, Map<String, Map<String, String>> premises) {
    static WalPosition parse(String text) {
        return Json.read(text, WalPosition.class);
    }

    LogSequenceNumber number() {
        return LogSequenceNumber.valueOf(lsn);
    }

    String text() {
        return Json.write(this);
    }
}
