package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.freshet.engine.expand.SetFunction;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.bind.SelectList.Item;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Binds one call of a function that gives rows, in FROM or in the select list. */
final class SetFunctionBinder {
    /** The functions that give the elements of a scalar function's array. */
    private static final ImmutableMap<String, String> ARRAY_FORMS = ImmutableMap.of(
            "regexp_matches", "regexp_matches_array",
            "regexp_split_to_table", "regexp_split_to_array",
            "string_to_table", "string_to_array",
            "jsonb_array_elements", "jsonb_array_elements_array",
            "jsonb_array_elements_text", "jsonb_array_elements_text_array",
            "jsonb_object_keys", "jsonb_object_keys_array",
            "jsonb_each", "jsonb_each_array",
            "jsonb_each_text", "jsonb_each_text_array");

    private static final Set<String> GENERATORS =
            Set.of("explode", "explode_outer", "posexplode", "posexplode_outer", "inline", "inline_outer");

    private final Binding binding;
    private final SqlNode place;
    private final List<Item> columns = new ArrayList<>();
    private @Nullable Term ordinality;

    SetFunctionBinder(Binding binding, SqlNode place) {
        this.binding = binding;
        this.place = place;
    }

    static boolean binds(Binding binding, String name) {
        return name.equals("unnest")
                || name.equals("generate_series")
                || (binding.language().isSpark() && GENERATORS.contains(name))
                || (binding.language() == Dialect.POSTGRES && ARRAY_FORMS.containsKey(name));
    }

    /** The rows of a call in FROM, which reads the items before it as parameters. */
    Rows table(String name, List<Term> arguments, boolean numbered) {
        bind(name, arguments, true);
        if (numbered) {
            if (ordinality == null) {
                throw Errors.unsupported(place, "WITH ORDINALITY for an array of arrays");
            }
            columns.add(new Item("ordinality", ordinality, place));
        }
        return rows();
    }

    /** The one row that a scalar function gives in FROM. */
    Rows single(String name, Term value) {
        if (value.type().kind() == Kind.STRUCT) {
            throw Errors.unsupported(place, "a function in FROM that gives a struct");
        }
        columns.add(new Item(name, value, place));
        return rows();
    }

    /** The result columns of a call in the select list. Only Spark's generators have more than one. */
    List<Item> selected(String name, List<Term> arguments) {
        bind(name, arguments, false);
        return columns;
    }

    /** An array's elements, as rows of one column. */
    Rows elements(Term array) {
        unnest(array, "unnest", false);
        return rows();
    }

    private Rows rows() {
        List<Term> values = Lists.transform(columns, Item::value);
        return new Rows(
                        RowExtension.select(binding, Steps.ONE_ROW, Lists.transform(values, Term::expression)),
                        new Schema(Lists.transform(
                                columns,
                                item -> new Field(item.name(), item.value().type()))))
                .detailed(Lists.transform(values, Term::detail));
    }

    private void bind(String name, List<Term> arguments, boolean inFrom) {
        String arrayForm = ARRAY_FORMS.get(name);
        if (name.equals("generate_series")) {
            series(arguments);
        } else if (arrayForm != null) {
            Term array = Errors.locating(place, () -> binding.dialect().function(arrayForm, arguments));
            String column = inFrom && name.startsWith("jsonb_array_elements") ? "value" : name;
            add(array, column, inFrom && array.type().element().kind() == Kind.STRUCT, false);
        } else if (arguments.isEmpty() || (arguments.size() > 1 && !(inFrom && name.equals("unnest")))) {
            throw Errors.invalid(place, name + " takes one argument here");
        } else if (name.equals("unnest")) {
            arguments.forEach(argument -> unnest(collection(argument, name), name, inFrom));
        } else {
            generator(name, collection(arguments.get(0), name));
        }
    }

    private Term collection(Term value, String name) {
        if (value.type().layout() != Layout.ARRAY) {
            throw Errors.invalid(
                    place,
                    name + " takes an array or a map, not "
                            + (value.untyped() ? "a literal without a type" : value.type()));
        }
        return value;
    }

    /** To PostgreSQL an array of arrays is one array of several dimensions. */
    private void unnest(Term array, String name, boolean expands) {
        Term inner = array;
        boolean nested = false;
        while (binding.language() == Dialect.POSTGRES && inner.type().element().kind() == Kind.ARRAY) {
            inner = column(new SetFunction(SetFunction.Form.ELEMENTS, inner.type()), List.of(inner), false, 0);
            nested = true;
        }
        add(inner, name, expands && inner.type().element().kind() == Kind.STRUCT, false);
        ordinality = nested ? null : ordinality;
    }

    private void generator(String name, Term collection) {
        boolean inline = name.startsWith("inline");
        if (inline && collection.type().element().kind() != Kind.STRUCT) {
            throw Errors.invalid(place, name + " takes an array of structs, not " + collection.type());
        }
        add(collection, "col", inline || collection.type().kind() == Kind.MAP, name.endsWith("_outer"));
        if (name.startsWith("pos")) {
            Term one = Term.of(new Expression.Literal("1", Type.BIGINT));
            Term position = binding.operator("-", List.of(requireNonNull(ordinality), one), place);
            columns.add(0, new Item("pos", binding.convert(position, Type.INTEGER, place), place));
        }
    }

    private void series(List<Term> arguments) {
        if (arguments.size() < 2 || arguments.size() > 3) {
            throw Errors.invalid(place, "generate_series takes a start, a stop and perhaps a step");
        }
        List<Term> ends = arguments.subList(0, 2);
        Term step = arguments.size() == 3 ? arguments.get(2) : Term.of(new Expression.Literal("1", Type.INTEGER));
        boolean timed = arguments.stream()
                .anyMatch(argument -> !argument.untyped() && !argument.type().isNumeric());
        Type type =
                binding.commonType(timed ? ends : List.of(ends.get(0), ends.get(1), step), "generate_series:", place);
        if (timed && (step.untyped() || step.type().equals(Type.INTERVAL))) {
            type = type.equals(Type.DATE)
                    ? Type.TIMESTAMPTZ
                    : ends.stream().allMatch(Term::untyped) ? Type.TIMESTAMP : type;
        } else if (timed) {
            throw Errors.invalid(place, "a series of times takes an INTERVAL as its step");
        }
        if (timed ? !type.equals(Type.TIMESTAMP) && !type.equals(Type.TIMESTAMPTZ) : !type.isInteger()) {
            throw Errors.unsupported(place, "generate_series of " + type);
        }
        add(
                new SetFunction(SetFunction.Form.SERIES, type),
                List.of(
                        binding.convert(ends.get(0), type, place),
                        binding.convert(ends.get(1), type, place),
                        binding.convert(step, timed ? Type.INTERVAL : type, place)),
                "generate_series",
                false);
    }

    private void add(Term collection, String name, boolean members, boolean outer) {
        SetFunction.Form form = members ? SetFunction.Form.MEMBERS : SetFunction.Form.ELEMENTS;
        add(new SetFunction(form, collection.type()), List.of(collection), name, outer);
    }

    private void add(SetFunction function, List<Term> arguments, String name, boolean outer) {
        for (int index = 0; index < function.columns().size(); index++) {
            String own = function.form() == SetFunction.Form.MEMBERS
                    ? function.columns().get(index).name()
                    : name;
            columns.add(new Item(own, column(function, arguments, outer, index), place));
        }
        ordinality = column(function, arguments, outer, Deferred.SetColumn.ORDINALITY)
                .with(Detail.STORED);
    }

    private Term column(SetFunction function, List<Term> arguments, boolean outer, int index) {
        Type type = index == Deferred.SetColumn.ORDINALITY
                ? Type.BIGINT
                : function.columns().get(index).type();
        Deferred column = new Deferred.SetColumn(function, outer, index);
        return Term.of(binding.placeholders().defer(column, Lists.transform(arguments, Term::expression), type, place))
                .with(arguments.get(0).detail());
    }
}
