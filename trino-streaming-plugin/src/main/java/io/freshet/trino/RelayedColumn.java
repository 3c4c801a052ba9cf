package io.freshet.trino;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;

/** A column of a {@link RelayedHandle}, by the name that Freshet has for it. */
public record RelayedColumn(String name, Type type) implements ColumnHandle {}
