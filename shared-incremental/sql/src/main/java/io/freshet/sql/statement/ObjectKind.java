package io.freshet.sql.statement;

import java.util.Locale;

/** What can be created, dropped and listed. */
public enum ObjectKind {
    SOURCE,
    TABLE,
    MATERIALIZED_VIEW,
    SINK,
    CONNECTION,
    VIEW,
    FUNCTION,
    SUBSCRIPTION,
    SECRET;

    /** The kind as messages spell it, such as {@code materialized view}. */
    public String noun() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
