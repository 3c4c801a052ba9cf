package io.freshet.engine.expression;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A text argument that must be interpreted, such as a pattern or a unit. It is parsed again only when it changes. */
public final class TextArgument<T> {
    private final int index;
    private final Function<String, T> parser;
    private final boolean constant;
    private byte[] text = new byte[0];
    private @Nullable T parsed;

    /** The parser refuses a text by throwing a {@link FreshetException}, which fails the row. */
    public TextArgument(CallSite site, int index, Function<String, T> parser) {
        this.index = index;
        this.parser = parser;
        constant = site.constant(index) != null;
    }

    /** A typing rule that also refuses, before any row is seen, a literal that the parser refuses. */
    public static Overload.Typing checking(int index, Function<String, ?> parser, Overload.Typing typing) {
        return operands -> {
            Signature signature = typing.resolve(operands);
            if (signature != null && Resolver.accepts(signature, operands)) {
                String literal = operands.literal(index);
                if (literal != null) {
                    requireNonNull(parser.apply(literal));
                }
            }
            return signature;
        };
    }

    public T get(Batch in, int row) {
        if (parsed != null && constant) {
            return parsed;
        }
        BytesColumn column = in.bytes(index);
        if (parsed == null
                || !Arrays.equals(text, 0, text.length, column.bytes(), column.start(row), column.end(row))) {
            parsed = parser.apply(column.string(row));
            text = Arrays.copyOfRange(column.bytes(), column.start(row), column.end(row));
        }
        return parsed;
    }
}
