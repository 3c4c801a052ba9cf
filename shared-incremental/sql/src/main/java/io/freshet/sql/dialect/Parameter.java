package io.freshet.sql.dialect;

import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** What a function takes in one position. */
@SuppressWarnings("ImmutableEnumChecker") // Types and these predicates never change.
enum Parameter {
    BOOLEAN(Type.BOOLEAN, true, Type.BOOLEAN::equals),
    TEXT(Type.VARCHAR, true, Type.VARCHAR::equals),
    /** A text that is a literal. */
    CONSTANT(Type.VARCHAR, true, Type.VARCHAR::equals),
    BYTES(Type.VARBINARY, true, Type.VARBINARY::equals),
    /** Any integer, as a BIGINT. */
    WHOLE(Type.BIGINT, true, Type::isInteger),
    /** An integer of up to 32 bits, as a BIGINT. */
    SMALL(Type.BIGINT, true, type -> type.isInteger() && type.kind() != Kind.BIGINT),
    /** Any number, as a DOUBLE. */
    DOUBLE(Type.DOUBLE, true, Type::isNumeric),
    INTEGER(Type.INTEGER, false, Type::isInteger),
    DECIMAL(Type.decimal(1, 0), false, type -> type.kind() == Kind.DECIMAL),
    FLOATING(Type.DOUBLE, false, Type::isFloating),
    NUMBER(Type.DOUBLE, false, Type::isNumeric),
    /** A number, or a NULL whose type is left for the other operand to decide. */
    OPERAND(Type.DOUBLE, false, Type::isNumeric),
    DATE(Type.DATE, true, Type.DATE::equals),
    TIME(Type.TIME, true, Type.TIME::equals),
    /** A date, or a timestamp with or without a zone. */
    MOMENT(Type.TIMESTAMP, false, Terms::isMoment),
    INTERVAL(Type.INTERVAL, true, Type.INTERVAL::equals),
    ARRAY(Type.array(Type.VARCHAR), false, type -> type.kind() == Kind.ARRAY),
    MAP(Type.map(Type.VARCHAR, Type.VARCHAR), false, type -> type.kind() == Kind.MAP),
    ANY(Type.VARCHAR, false, type -> true);

    private final Type usual;
    private final boolean converts;
    private final Predicate<Type> takes;

    Parameter(Type usual, boolean converts, Predicate<Type> takes) {
        this.usual = usual;
        this.converts = converts;
        this.takes = takes;
    }

    boolean accepts(Term argument) {
        return this == CONSTANT
                ? takes.test(argument.type()) && argument.literal() != null
                : argument.untyped() || takes.test(argument.type());
    }

    Term convert(Term argument, BiFunction<Term, Type, Term> cast) {
        return this != ANY && this != OPERAND && (converts || argument.untyped())
                ? cast.apply(argument, usual)
                : argument;
    }
}
