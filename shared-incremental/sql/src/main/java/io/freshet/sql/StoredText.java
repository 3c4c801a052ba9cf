package io.freshet.sql;

import java.time.ZoneId;

/** SQL as a definition keeps it, with the dialect, default schema and zone that it was written under. */
public record StoredText(String sql, Dialect dialect, String schema, ZoneId zone) {}
