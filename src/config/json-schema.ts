/** The JSON Schema of `.agents/agentguard.yml`. The package also ships it as `agentguard/schema.json`. */
export async function configJsonSchema(): Promise<object> {
  const [{ toJsonSchema }, { configSchema }] = await Promise.all([
    import('@valibot/to-json-schema'),
    import('./schema.ts'),
  ]);
  return toJsonSchema(configSchema, { errorMode: 'ignore', typeMode: 'input' });
}
