package io.freshet.sql.dialect;

import com.google.common.base.Splitter;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** A dialect's functions by name. Of the forms of one name, the first that takes a call's arguments builds it. */
final class FunctionTable {
    /** Builds a call from its converted arguments. */
    @FunctionalInterface
    interface Rule {
        Term apply(List<Term> arguments);
    }

    private record Form(List<Parameter> parameters, boolean repeatsLast, Rule rule) {
        Parameter parameter(int index) {
            return parameters.get(Math.min(index, parameters.size() - 1));
        }

        boolean accepts(List<Term> arguments) {
            return (repeatsLast ? arguments.size() >= parameters.size() : arguments.size() == parameters.size())
                    && IntStream.range(0, arguments.size())
                            .allMatch(index -> parameter(index).accepts(arguments.get(index)));
        }
    }

    private final Map<String, List<Form>> forms = new TreeMap<>();
    private final BiFunction<Term, Type, Term> cast;

    FunctionTable(BiFunction<Term, Type, Term> cast) {
        this.cast = cast;
    }

    /** The rule that hands the arguments to one of the engine's variants. */
    static Rule variant(String function, Type result) {
        return arguments -> Terms.call(function, result, arguments);
    }

    /** The rule for a function that means what it does in PostgreSQL. */
    static Rule plain(String function) {
        return arguments -> Terms.plain(function, arguments);
    }

    /** As {@link #plain}, with its integer result widened. */
    static Rule plainBigint(String function) {
        return arguments -> Terms.plainCast(Terms.plain(function, arguments), Type.BIGINT);
    }

    /** Adds a form to each of some names, which spaces separate. */
    void add(String names, Rule rule, Parameter... parameters) {
        add(names, new Form(List.of(parameters), false, rule));
    }

    /** Adds a form whose last parameter may be repeated. */
    void addRepeating(String names, Rule rule, Parameter... parameters) {
        add(names, new Form(List.of(parameters), true, rule));
    }

    Set<String> names() {
        return forms.keySet();
    }

    Term call(String name, List<Term> arguments) {
        for (Form form : forms.getOrDefault(name, List.of())) {
            if (form.accepts(arguments)) {
                return form.rule()
                        .apply(IntStream.range(0, arguments.size())
                                .mapToObj(index -> form.parameter(index).convert(arguments.get(index), cast))
                                .toList());
            }
        }
        for (Form form : forms.getOrDefault(name, List.of())) {
            int index = form.parameters().indexOf(Parameter.CONSTANT);
            if (index >= 0
                    && index < arguments.size()
                    && arguments.get(index).kind() == Kind.VARCHAR
                    && arguments.get(index).literal() == null) {
                throw Terms.unsupported("%s() with anything but a literal as argument %d".formatted(name, index + 1));
            }
        }
        throw Terms.unsupported(name, arguments);
    }

    private void add(String names, Form form) {
        Splitter.on(' ')
                .split(names)
                .forEach(name ->
                        forms.computeIfAbsent(name, added -> new ArrayList<>()).add(form));
    }
}
