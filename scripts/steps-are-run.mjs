/** A lint rule. Calling a function that works in steps does nothing until they are run, and the compiler lets that pass. */
export const stepsAreRun = {
  meta: { messages: { unrun: 'These steps are never run. Use yield*, runPaced or runAtOnce.' } },
  create(context) {
    const { getTypeAtLocation } = context.sourceCode.parserServices;
    const check = (call) => {
      const type = getTypeAtLocation(call).getNonNullableType();
      if (type.symbol?.name === 'Generator') context.report({ node: call, messageId: 'unrun' });
    };
    const unused = 'ExpressionStatement, ExpressionStatement > ChainExpression, AwaitExpression, UnaryExpression';
    return {
      [`:matches(${unused}, YieldExpression[delegate=false]) > CallExpression`]: check,
      ':matches(IfStatement, ConditionalExpression, WhileStatement) > CallExpression.test': check,
    };
  },
};
