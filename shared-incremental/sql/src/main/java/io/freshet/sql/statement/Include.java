package io.freshet.sql.statement;

import io.freshet.engine.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * {@code INCLUDE part ['header' [type]] [AS alias]}: a column that holds something about a message.
 *
 * @param part a word in lower case, such as {@code key}, which the connector checks
 * @param header the name of the one header that is wanted
 */
public record Include(
        String part,
        @Nullable String header,
        @Nullable Type type,
        @Nullable String alias) {}
