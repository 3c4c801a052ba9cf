package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.syntax.Errors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** The WINDOW clause of a SELECT. */
final class NamedWindows {
    /**
     * A window with all that it takes from the one that it names.
     *
     * @param frame the specification that has its frame, if any has
     */
    record Definition(
            List<SqlNode> partition,
            List<SqlNode> order,
            @Nullable SqlWindow frame) {}

    private final DialectRules dialect;
    private final Map<String, Definition> definitions = new HashMap<>();

    NamedWindows(DialectRules dialect, List<SqlNode> declarations) {
        this.dialect = dialect;
        for (SqlNode window : declarations) {
            SqlIdentifier name = requireNonNull(((SqlWindow) window).getDeclName());
            if (definitions.put(dialect.fold(name.getSimple()), resolve(window)) != null) {
                throw Errors.invalid(name, "window \"" + name.getSimple() + "\" is given more than once");
            }
        }
    }

    /** What follows OVER: a name or a specification. */
    Definition resolve(SqlNode over) {
        if (over instanceof SqlIdentifier name) {
            Definition found = definitions.get(dialect.fold(name.getSimple()));
            if (found == null) {
                throw Errors.at(
                        name,
                        ErrorCode.NOT_FOUND,
                        "window \"" + name.getSimple() + "\" does not exist"
                                + Spelling.hint(name.getSimple(), definitions.keySet()));
            }
            return found;
        }
        SqlWindow window = (SqlWindow) over;
        SqlWindow frame = window.getLowerBound() == null ? null : window;
        if (window.getRefName() == null) {
            return new Definition(window.getPartitionList(), window.getOrderList(), frame);
        }
        Definition base = resolve(window.getRefName());
        boolean ordered = !window.getOrderList().isEmpty();
        if (!window.getPartitionList().isEmpty()
                || (ordered && !base.order().isEmpty())
                || (base.frame() != null && (ordered || frame != null))) {
            throw Errors.invalid(
                    window, "a window that names another can only add an ORDER BY and a frame that the other lacks");
        }
        return new Definition(
                base.partition(), ordered ? window.getOrderList() : base.order(), frame == null ? base.frame() : frame);
    }
}
