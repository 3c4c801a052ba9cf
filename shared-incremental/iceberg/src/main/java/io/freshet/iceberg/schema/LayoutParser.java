package io.freshet.iceberg.schema;

import com.google.common.primitives.Ints;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Parses one option that lists partition fields or sort keys, in Trino's spelling. */
final class LayoutParser {
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"]|\"\")++\"|[\\p{L}\\p{N}_.]+|\\S");
    private static final Pattern NAME = Pattern.compile("\".+\"|[\\p{L}_].*", Pattern.DOTALL);
    private static final List<String> TRANSFORMS =
            List.of("identity", "year", "month", "day", "hour", "bucket", "truncate");

    private final String option;
    private final String text;
    private final Schema columns;
    private final org.apache.iceberg.Schema schema;
    private final Deque<String> tokens = new ArrayDeque<>();
    private final Set<String> seen = new HashSet<>();

    LayoutParser(String option, String text, Schema columns) {
        this.option = option;
        this.text = text;
        this.columns = columns;
        schema = IcebergTypes.toIceberg(columns, null);
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            tokens.add(token.group());
        }
    }

    PartitionSpec partitioning() {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        Set<String> names =
                new HashSet<>(TypeUtil.indexByName(schema.asStruct()).keySet());
        list(() -> partitionField(spec, names));
        PartitionSpec built = spec.build();
        return built.isUnpartitioned() ? PartitionSpec.unpartitioned() : built;
    }

    SortOrder sortOrder() {
        SortOrder.Builder order = SortOrder.builderFor(schema);
        list(() -> sortKey(order));
        return order.build();
    }

    private void list(Runnable item) {
        if (tokens.isEmpty()) {
            return;
        }
        do {
            item.run();
        } while (accept(","));
        if (!tokens.isEmpty()) {
            throw expected("a comma");
        }
    }

    private void sortKey(SortOrder.Builder order) {
        String column = column(name());
        if (!seen.add(column)) {
            throw invalid("column \"" + column + "\" appears twice");
        }
        boolean descending = !accept("asc") && accept("desc");
        boolean nullsFirst = !descending;
        if (accept("nulls")) {
            nullsFirst = accept("first");
            if (!nullsFirst && !accept("last")) {
                throw expected("FIRST or LAST");
            }
        }
        order.sortBy(
                Expressions.ref(column),
                descending ? SortDirection.DESC : SortDirection.ASC,
                nullsFirst ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST);
    }

    private void partitionField(PartitionSpec.Builder spec, Set<String> names) {
        String first = name();
        if (!accept("(")) {
            add(spec, names, "identity", column(first), 0);
            return;
        }
        String transform = first.toLowerCase(Locale.ROOT);
        if (!TRANSFORMS.contains(transform)) {
            throw invalid("there is no transform %s; use one of %s".formatted(first, String.join(", ", TRANSFORMS)));
        }
        boolean sized = transform.equals("bucket") || transform.equals("truncate");
        // RisingWave and Spark put the number first.
        boolean sizeFirst = sized && !atName();
        int size = 0;
        if (sizeFirst) {
            size = size();
            require(",");
        }
        String column = column(name());
        if (sized && !sizeFirst) {
            require(",");
            size = size();
        }
        require(")");
        add(spec, names, transform, column, size);
    }

    private void add(PartitionSpec.Builder spec, Set<String> names, String transform, String column, int size) {
        Transform<?, ?> function = Transforms.fromString(size > 0 ? transform + "[" + size + "]" : transform);
        NestedField field = schema.findField(column);
        if (!function.canTransform(field.type())) {
            throw invalid("%s does not apply to column \"%s\", which is %s"
                    .formatted(transform, column, IcebergTypes.fromField(field)));
        }
        if (!seen.add(function.dedupName() + " " + column)) {
            throw invalid("column \"%s\" is already partitioned by %s".formatted(column, function.dedupName()));
        }
        String usual = column + "_" + (transform.equals("truncate") ? "trunc" : transform);
        String name = usual;
        for (int number = 2; !function.isIdentity() && !names.add(name); number++) {
            name = usual + "_" + number;
        }
        switch (transform) {
            case "year" -> spec.year(column, name);
            case "month" -> spec.month(column, name);
            case "day" -> spec.day(column, name);
            case "hour" -> spec.hour(column, name);
            case "bucket" -> spec.bucket(column, size, name);
            case "truncate" -> spec.truncate(column, size, name);
            default -> spec.identity(column);
        }
    }

    /** The column or struct member that a name stands for. Without quotes, its case need not match. */
    private String column(String token) {
        boolean quoted = token.startsWith("\"");
        String name = quoted ? token.substring(1, token.length() - 1).replace("\"\"", "\"") : token;
        Map<String, Type> types = new LinkedHashMap<>();
        addTypes("", columns.fields(), types);
        String found = Stream.concat(Stream.of(name, name.toLowerCase(Locale.ROOT)), types.keySet().stream())
                .filter(candidate -> types.containsKey(candidate)
                        && (quoted ? candidate.equals(name) : candidate.equalsIgnoreCase(name)))
                .findFirst()
                .orElseThrow(
                        () -> invalid("there is no column \"" + name + "\"" + Spelling.hint(name, types.keySet())));
        if (!schema.findType(found).isPrimitiveType()) {
            throw invalid(
                    "column \"%s\" is %s, and Iceberg takes only simple types here".formatted(found, types.get(found)));
        }
        return found;
    }

    private static void addTypes(String prefix, List<Field> fields, Map<String, Type> types) {
        for (Field field : fields) {
            types.put(prefix + field.name(), field.type());
            if (field.type().kind() == Kind.STRUCT) {
                addTypes(prefix + field.name() + ".", field.type().fields(), types);
            }
        }
    }

    private boolean atName() {
        return !tokens.isEmpty() && NAME.matcher(tokens.element()).matches();
    }

    private String name() {
        if (!atName()) {
            throw expected("a column");
        }
        return tokens.remove();
    }

    private int size() {
        Integer size = tokens.isEmpty() ? null : Ints.tryParse(tokens.element());
        if (size == null || size < 1) {
            throw expected("a number from 1 to " + Integer.MAX_VALUE);
        }
        tokens.remove();
        return size;
    }

    private boolean accept(String word) {
        boolean found = word.equalsIgnoreCase(tokens.peek());
        if (found) {
            tokens.remove();
        }
        return found;
    }

    private void require(String symbol) {
        if (!accept(symbol)) {
            throw expected("\"" + symbol + "\"");
        }
    }

    private FreshetException expected(String what) {
        return invalid("expected " + what + (tokens.isEmpty() ? " at the end" : " at " + tokens.element()));
    }

    private FreshetException invalid(String reason) {
        return new FreshetException(ErrorCode.INVALID_OPTION, "invalid %s '%s': %s".formatted(option, text, reason));
    }
}
