package io.freshet.runtime;

import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.Name;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A CREATE MATERIALIZED VIEW that a host has parsed itself.
 *
 * @param query in the session's dialect
 * @param notes whatever the host wants kept with the definition
 * @param columnCheck given the planned columns before anything is made; it throws to refuse them
 */
public record ViewRequest(
        Name name,
        String query,
        Map<String, String> options,
        boolean replace,
        Map<String, String> notes,
        Consumer<Schema> columnCheck) {}
