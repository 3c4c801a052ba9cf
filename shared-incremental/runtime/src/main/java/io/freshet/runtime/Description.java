package io.freshet.runtime;

import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.List;

/**
 * What a statement takes and gives.
 *
 * @param columns has none unless the statement gives rows
 */
public record Description(List<Type> parameters, Schema columns) {}
