package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Overload;
import java.util.List;

/** Variants that live in another module, found by {@link java.util.ServiceLoader}. */
public interface VariantProvider {
    List<Overload> functions();
}
