package io.freshet.engine.operator;

import java.io.Serializable;

/** Makes a stage's operator for each partition, in whichever process runs it. */
@FunctionalInterface
public interface OperatorFactory extends Serializable {
    Operator create(OperatorContext context);
}
