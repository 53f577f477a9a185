//! Words of other languages in English, so that every list of English words serves them too.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each line has an English word, and then those that mean it, in the singular. A lone bar is no word at all.
const WORDS: &str = "\
    | de do da dos das del du des di la le el d l der
    order pedido orden commande bestellung auftrag ordine ordini pesanan sipariş siparis zamówienie заказ заказы заказа
    invoice fatura factura facture rechnung fattura faktur
    transaction transação transacao transações transacoes transacción transaccion transaktion transaksi
    sale venda venta vente verkauf verkäufe vendita vendite penjualan satış satis продажи
    purchase compra achat kauf acquisto pembelian покупки
    payment pagamento paiement zahlung pembayaran ödeme оплата оплаты платежи
    paid pago pagado payé bezahlt pagato dibayar
    item iten itens artículo articulo
    line linha línea linea ligne
    detail detalhe detalle détail dettaglio
    product produto producto produit produkt prodotto prodotti produk barang ürün urun товар товары
    category categoria categoría catégorie kategorie kategori
    store loja tienda magasin filiale sucursal toko
    supplier fornecedor proveedor fournisseur lieferant
    seller vendedor vendeur
    employee funcionário funcionario empleado employé mitarbeiter
    customer cliente clienti comprador acheteur kunde kunden käufer klant pelanggan pembeli müşteri musteri
    user usuário usuario utilisateur benutzer utente pengguna
    review avaliação avaliacao avaliações avaliacoes reseña resena bewertung ulasan
    return devolução devolucao devoluções devolucoes devolución devolucion
    delivery entrega envio envío livraison lieferung versand spedizione pengiriman доставки
    freight frete flete ongkir
    tax imposto impuesto iva tva mwst steuer pajak
    cost custo costo coste coût kosten biaya
    profit lucro ganancia utilidad gewinn
    amount valor valore importe importo monto montant betrag
    price preço preco precio prix preis prezzo harga
    unit unitário unitario unitaire satuan
    units unidades unidade stück
    quantity quantidade qtd qtde cantidad cant quantité menge anzahl quantità jumlah adet
    gross bruto brut brutto
    net líquido liquido neto netto
    percent percentual porcentagem porcentaje pourcentage prozent
    id identification identifiant identificador identifier
    number número numero numéro nummer nomor
    code código codigo codice kode
    name nome nom nama
    type tipo typ jenis
    event evento événement
    registration cadastro registro inscription
    birth nascimento nacimiento naissance";

static ENGLISH: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = WORDS.lines().filter_map(|line| line.trim().split_once(' '));
    lines.flat_map(|(english, others)| others.split(' ').map(move |other| (other, english))).collect()
});

/// A word in lower case as it is in English. `None` for the likes of "de".
pub fn in_english(word: String) -> Option<String> {
    let singular =
        ["s", "es", "en"].iter().filter_map(|ending| word.strip_suffix(ending)).filter(|stem| stem.len() > 3);
    match std::iter::once(word.as_str()).chain(singular).find_map(|form| ENGLISH.get(form)) {
        Some(&"|") => None,
        Some(english) => Some((*english).to_owned()),
        None => Some(word),
    }
}
