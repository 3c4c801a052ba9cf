package io.freshet.connectors.mysql;

import com.google.common.base.CharMatcher;
import java.util.Locale;

/** A table's name. Both parts are in lower case on a server that ignores their case. */
record TableName(String database, String table) {
    /** Takes a name that may lack its database. */
    static TableName read(Words words, String defaultDatabase) {
        String first = words.take();
        return words.accept(".") ? new TableName(first, words.take()) : new TableName(defaultDatabase, first);
    }

    /** Parses a name as a user or {@link #toString} writes it. */
    static TableName parse(String text, String defaultDatabase) {
        if (text.contains("`")) {
            return read(new Words(text), defaultDatabase);
        }
        int dot = text.indexOf('.');
        return dot < 0
                ? new TableName(defaultDatabase, text)
                : new TableName(text.substring(0, dot), text.substring(dot + 1));
    }

    TableName inLowerCase() {
        return new TableName(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
    }

    String sql() {
        return Words.quote(database) + "." + Words.quote(table);
    }

    @Override
    public String toString() {
        return CharMatcher.anyOf(".`").matchesAnyOf(database + table) ? sql() : database + "." + table;
    }
}
