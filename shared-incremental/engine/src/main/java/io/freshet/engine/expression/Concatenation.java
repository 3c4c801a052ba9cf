package io.freshet.engine.expression;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins texts. An argument of another type stands for its text. */
final class Concatenation {
    private Concatenation() {}

    static List<Overload> functions() {
        Overload.Typing texts = operands -> operands.size() == 0 ? null : new Signature(operands.types(), Type.VARCHAR);
        Overload.Typing separated = operands ->
                operands.size() < 2 || !operands.type(0).equals(Type.VARCHAR) ? null : texts.resolve(operands);
        return List.of(
                Overload.of("||", Concatenation::typeOperator, site -> join(site, true, false)),
                Overload.of("concat", texts, site -> join(site, false, false)).seeingNulls(),
                Overload.of("concat_ws", separated, site -> join(site, false, true))
                        .seeingNulls());
    }

    private static @Nullable Signature typeOperator(Operands operands) {
        if (operands.size() != 2 || operands.types().stream().anyMatch(type -> type.layout() == Layout.ARRAY)) {
            return null;
        }
        if (Type.VARBINARY.equals(operands.common())) {
            return Signature.uniform(Type.VARBINARY, Type.VARBINARY, 2);
        }
        return operands.types().contains(Type.VARCHAR) ? new Signature(operands.types(), Type.VARCHAR) : null;
    }

    /** As in PostgreSQL, the operator casts to text, which gives {@code true}, and the functions print, giving {@code t}. */
    private static Kernel join(CallSite site, boolean casting, boolean separated) {
        Casts.Conversion[] conversions = site.parameters().stream()
                .map(type -> type.kind() == Kind.BOOLEAN && !casting
                        ? (Casts.Conversion) (in, row, out) ->
                                ((BytesColumn.Builder) out).append(TextForms.formatValue(type, in, row, site.zone()))
                        : Casts.conversion(type, site.result(), site.zone()))
                .toArray(Casts.Conversion[]::new);
        return in -> {
            BytesColumn[] parts = new BytesColumn[conversions.length];
            for (int index = 0; index < parts.length; index++) {
                parts[index] = site.parameter(index).equals(site.result())
                        ? in.bytes(index)
                        : toText(in, index, conversions[index]);
            }
            BytesColumn.Builder out = new BytesColumn.Builder(in.size());
            for (int row = 0; row < in.size(); row++) {
                if (in.skips(row) || (separated && parts[0].isNull(row))) {
                    out.appendNull();
                } else {
                    appendRow(parts, separated, row, out);
                }
            }
            return out.build();
        };
    }

    private static BytesColumn toText(Batch in, int index, Casts.Conversion conversion) {
        BytesColumn.Builder out = new BytesColumn.Builder(in.size());
        for (int row = 0; row < in.size(); row++) {
            if (in.skips(row)) {
                out.appendNull();
            } else {
                conversion.appendNullable(in.column(index), row, out);
            }
        }
        return out.build();
    }

    private static void appendRow(BytesColumn[] parts, boolean separated, int row, BytesColumn.Builder out) {
        int end = out.position();
        boolean first = true;
        for (int index = separated ? 1 : 0; index < parts.length; index++) {
            BytesColumn part = parts[index];
            if (!part.isNull(row)) {
                if (separated && !first) {
                    end = Utf8.write(out, end, parts[0].bytes(), parts[0].start(row), parts[0].end(row));
                }
                end = Utf8.write(out, end, part.bytes(), part.start(row), part.end(row));
                first = false;
            }
        }
        out.closeValue(end);
    }
}
