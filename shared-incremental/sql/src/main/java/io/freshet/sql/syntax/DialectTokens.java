package io.freshet.sql.syntax;

import io.freshet.sql.Dialect;

/** How the grammar learns its dialect from the source of its tokens. */
public interface DialectTokens {
    Dialect dialect();
}
