//! What exports call their columns: in lower case, without spaces or punctuation, and the best name first.

pub const UIDS: &str = "uid customeruniqueid userid customerid custid clientid memberid buyerid \
    householdid householdkey customerkey customerno customernumber customercode membernumber memberno \
    shopperid customeruser \
    用户id 会员id 客户id 买家id 顾客id 用户编号 会员编号 客户编号 \
    会员卡号 会员号 买家会员名 买家昵称 买家账号 买家旺旺 kundennummer kundennr kundenid idclient \
    idcliente clienteid kdnr nclient nºclient noclient numéroclient numérodeclient codeclient \
    référenceclient iddecliente iddelcliente númerodecliente códigocliente codicecliente klantnummer \
    顧客id 顧客番号 顧客コード 会員id 会員番号 ユーザーid";
pub const HANDLES: &str = "accountid contactid subscriberid visitorid playerid studentid personid distinctid \
    userpseudoid openid accountno accountnumber loyaltyid loyaltycard loyaltynumber 用户标识";
pub const ID_WORDS: &str = "id no nr num number key code ref uuid guid 编号 单号 番号 번호";
pub const PHONES: &str = "phone mobile phonenumber customerphone 手机号 手机";
pub const EMAILS: &str = "email customeremail buyeremail billingemail emailbilling billingemailaddress \
    emailaddress useremail contactemail mail 邮箱 电子邮箱 fromemailaddress emailadresse adresseemail \
    courriel correo correoelectrónico メールアドレス";
pub const PERSONS: &str = "customer user buyer client member username login 用户 客户 会员 买家 顾客 \
    用户名 会员名 交易对方 kunde cliente customername buyername clientname 客户名称 客户姓名 \
    klant 顧客名 注文者名 氏名";
pub const ORDERS: &str = "orderid orderno ordernumber ordernum ordernr invoiceno invoiceid invoicenumber \
    invoice basketid transactionid transactionno amazonorderid orderref orderreference ordername order \
    receiptid 订单编号 订单号 主订单编号 订单id 交易订单号 交易单号 交易号 bestellnummer rechnungsnummer \
    bestellnr auftragsnummer auftragsnr rechnungsnr ndecommande nºdecommande ncommande numérodecommande \
    numérocommande nfacture númerodepedido númerodeorden nºdepedido númerodopedido numeroordine ordernummer 注文番号 \
    注文id 受注番号 伝票番号";
pub const DATES: &str = "orderdate invoicedate purchasedate transactiondate orderpurchasetimestamp \
    ordertime transactiontimestamp transactiontime orderedat purchasedat saledate ds date datetime \
    timestamp day dt createdat datecreated created eventdate eventtime visitdate paidat paiddate \
    paymentdate time ts 订单创建时间 下单时间 下单日期 订单日期 订单时间 交易时间 交易日期 付款日期 \
    付款时间 订单付款时间 支付时间 创建时间 日期 时间 bestelldatum 注文日時 注文日 受注日時 受注日 \
    購入日時 購入日 日付 日時 datedecommande fechadelpedido fechadepedido rechnungsdatum auftragsdatum \
    datum fecha data";
pub const AMOUNTS: &str = "gmv 买家实际支付金额 买家实付金额 实付金额 实际支付金额 实付款 支付金额 \
    付款金额 成交金额 linetotal lineamount amount sales salesvalue salesamount revenue ordertotal \
    ordertotalamount total totalamount orderamount ordervalue grandtotal totalprice totalsales netsales \
    netamount nrevenue paymentvalue amountpaid paid paidamount payamount purchaseamount transactionamount \
    spend spent totalspent totalspend lifetimespend lifetimevalue ltv subtotal amt 订单金额 销售额 \
    销售金额 消费金额 交易金额 总金额 金额 累计消费 betrag umsatz gesamtbetrag montant importe valor gross \
    grosssales purchaserevenue historiccustomerlifetimevalue customerlifetimevalue gesamtpreis gesamtsumme \
    bruttobetrag rechnungsbetrag bestellwert totalttc montantttc montanttotal totalht importetotal \
    valortotal importo totale bedrag 合計金額 請求金額 購入金額 注文金額 支払金額 売上 金額";
pub const QUANTITIES: &str = "quantity qty lineitemquantity itemquantity quantityordered units 数量 \
    购买数量 商品数量 宝贝总数量 menge anzahl quantité cantidad 個数 qté";
pub const PRICES: &str = "unitprice lineitemprice price itemprice priceeach itemcost productprice 单价 \
    商品单价 价格 商品价格 einzelpreis preis prix precio prixunitaire preciounitario stückpreis 単価 価格";
pub const STATUSES: &str = "orderstatus financialstatus status paymentstatus transactionstatus 订单状态 \
    交易状态 当前状态 支付状态 状态 bestellstatus statut estado état stato ステータス 注文ステータス \
    対応状況";
pub const TAGS: &str =
    "tag tagname tagkey tagid attribute attr property key label trait 标签 标签名 标签名称 属性";
pub const VALUES: &str = "value tagvalue val attributevalue 值 标签值 属性值";
pub const PROFILE: &str = "gender sex age birthday birthdate dob income maritalstatus firstname lastname \
    性别 年龄 生日 geschlecht geburtsdatum sexe 性別 年齢 生年月日";
pub const OTHERS: &str = "id name city country province state region category product sku shop store channel type \
    description currency segment tags 省份 城市 商品 类目 店铺 姓名";
