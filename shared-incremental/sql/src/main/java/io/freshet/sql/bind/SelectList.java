package io.freshet.sql.bind;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** The result columns of a SELECT, to which GROUP BY and ORDER BY may refer by name or position. */
final class SelectList {
    /** One column, and where it was written. */
    record Item(String name, Term value, SqlNode place) {}

    private final DialectRules dialect;
    private final List<Item> items = new ArrayList<>();

    SelectList(DialectRules dialect) {
        this.dialect = dialect;
    }

    List<Item> items() {
        return items;
    }

    void add(String name, Term value, SqlNode place) {
        items.add(new Item(name, value, place));
        Limit.COLUMNS.check(items.size(), place);
    }

    Schema schema() {
        return new Schema(items.stream()
                .map(item -> new Field(item.name(), item.value().type()))
                .toList());
    }

    Map<Integer, Term> untyped() {
        return IntStream.range(0, items.size())
                .filter(index -> items.get(index).value().untyped())
                .boxed()
                .collect(Collectors.toMap(
                        index -> index, index -> items.get(index).value()));
    }

    /** The column that a number or a bare name refers to; absent if the node is some other expression. */
    @Nullable
    Item referredToBy(SqlNode node, String clause) {
        if (node instanceof SqlLiteral literal) {
            if (!(literal instanceof SqlNumericLiteral number) || !number.isInteger()) {
                throw Errors.invalid(node, "a constant in " + clause + " must be the position of a column");
            }
            BigDecimal position = number.getValueAs(BigDecimal.class);
            if (position.signum() <= 0 || position.compareTo(BigDecimal.valueOf(items.size())) > 0) {
                throw Errors.invalid(node, clause + " position " + position + " is not in the select list");
            }
            return items.get(position.intValue() - 1);
        }
        if (!(node instanceof SqlIdentifier identifier) || !identifier.isSimple()) {
            return null;
        }
        String name = dialect.fold(identifier.getSimple());
        List<Item> found = items.stream()
                .filter(item -> dialect.fold(item.name()).equals(name))
                .toList();
        if (found.stream().map(Item::value).distinct().count() > 1) {
            throw Errors.invalid(node, clause + " \"" + identifier.getSimple() + "\" is ambiguous");
        }
        return found.isEmpty() ? null : found.get(0);
    }
}
