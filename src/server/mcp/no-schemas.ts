/**
 * The SDK validates JSON Schemas only for elicitation, which this server never asks for. The build puts this class
 * in place of the SDK's own, hence its name, so that neither ajv nor its `new Function` is shipped.
 */
export class AjvJsonSchemaValidator {
  getValidator(): never {
    throw new Error('This server does not validate JSON Schemas.');
  }
}
